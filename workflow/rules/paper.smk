# Figures 1 and 2: belief → MDPs → sampled iterates; belief → theory; both → the figure's data.

from dmfp.studies.paper.settings import (
    BeliefSettings,
    FigureSettings,
    IterateSettings,
    SampleSettings,
)

PAPER_FIGURES = ["figure1", "figure2"]


def paper_step(module, kind):
    return lambda wildcards: job(
        "compute",
        f"studies.paper.{module}",
        settings.paper.slice(kind, wildcards.get("figure", "")),
    )


wildcard_constraints:
    figure="|".join(PAPER_FIGURES),


rule belief:
    output:
        "results/paper/belief.nc",
    params:
        job=paper_step("belief", BeliefSettings),
    shell:
        RUN


rule sample_mdps:
    input:
        rules.belief.output,
    output:
        "results/paper/mdps.nc",
    params:
        job=paper_step("mdps", SampleSettings),
    shell:
        RUN


rule sampled_iterates:
    input:
        rules.belief.output,
        rules.sample_mdps.output,
    output:
        "results/paper/{figure}_sampled.nc",
    params:
        job=paper_step("sampled", IterateSettings),
    shell:
        RUN


rule theory_iterates:
    input:
        rules.belief.output,
    output:
        "results/paper/{figure}_theory.nc",
    params:
        job=paper_step("theory", IterateSettings),
    shell:
        RUN


rule paper_data:
    input:
        rules.belief.output,
        rules.sampled_iterates.output,
        rules.theory_iterates.output,
    output:
        "results/data/{figure}.nc",
    params:
        job=paper_step("figure_data", FigureSettings),
    shell:
        RUN
