# A figure reads only its own NetCDF file, and has a target of its own name.

for figure_name in PAPER_FIGURES + STUDIES + SWEEPS:

    rule:
        name:
            figure_name
        input:
            data=f"<results>/data/{figure_name}.nc",
        output:
            pdf=f"<results>/figures/{figure_name}.pdf",
            png=report(
                f"<results>/figures/{figure_name}.png",
                caption=caption(figure_name),
                category="Paper" if figure_name in PAPER_FIGURES else "Studies",
                labels={"figure": figure_name},
            ),
        log:
            f"<logs>/figures/{figure_name}.log",
        localrule: True
        params:
            job=figure_job(figure_name),
        shell:
            RUN
