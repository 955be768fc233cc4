"""The page's style sheet. Every rule is scoped, so that none spills into a notebook."""

STYLE = """
.dmfp { max-width: 52rem; margin: 0 auto; padding: 1.5rem 1rem; color: #1a1a1a; background: #fff;
  font: 15px/1.45 system-ui, -apple-system, "Segoe UI", Roboto, Arial, sans-serif;
  overflow-wrap: anywhere; }
.dmfp h1 { font-size: 1.7em; line-height: 1.2; margin: 0.2em 0 0.4em; }
.dmfp h2 { font-size: 1.2em; margin: 1.8em 0 0.6em; padding-bottom: 0.15em;
  border-bottom: 1px solid #bbb; break-after: avoid; }
.dmfp p { margin: 0.6em 0; }
.dmfp .subject, .dmfp .note { color: #555; font-size: 0.9em; }
.dmfp .verdict { font-size: 1.1em; padding-left: 0.8em; border-left: 4px solid #0072b2; }
.dmfp img { display: block; width: 100%; margin: 1em 0; break-inside: avoid; }
.dmfp .wide { overflow-x: auto; }
.dmfp table { width: 100%; border-collapse: collapse; font-size: 0.92em;
  font-variant-numeric: tabular-nums; }
.dmfp th, .dmfp td { padding: 0.2em 0.55em; text-align: right; vertical-align: baseline;
  white-space: nowrap; border-bottom: 1px solid #e6e6e6; }
.dmfp th { border-bottom-color: #777; }
.dmfp .label { text-align: left; }
.dmfp :not(.label) + .label { padding-left: 1.8em; }
.dmfp td.label { white-space: pre-wrap; unicode-bidi: plaintext; min-width: 5em; }
.dmfp tr, .dmfp dd { break-inside: avoid; }
.dmfp summary { color: #0072b2; cursor: pointer; }
.dmfp dl { display: grid; grid-template-columns: minmax(6em, 1fr) 3fr; gap: 0.4em 1em; }
.dmfp dt { font-weight: 600; }
.dmfp dd { margin: 0; }
.dmfp .failed { color: #b03a00; }
@media screen and (max-width: 46rem) { .dmfp td.label { white-space: pre; } }
@media print {
  .dmfp { max-width: none; padding: 0; font-size: 10pt; }
  .dmfp .wide { overflow: visible; }
  .dmfp details:not([open]) { display: none; }
}
"""
