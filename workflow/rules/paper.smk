# Figures 1 and 2: belief → MDPs → sampled iterates; belief → theory; both → the figure's data.

from dmfp.studies.paper.settings import (
    BeliefSettings,
    FigureSettings,
    IterateSettings,
    SampleSettings,
    TheorySettings,
)


wildcard_constraints:
    figure="|".join(PAPER_FIGURES),


rule belief:
    output:
        belief="<results>/paper/belief.nc",
    log:
        "<logs>/belief.log",
    resources:
        **resources(),
    params:
        job=paper_step("belief", BeliefSettings),
    shell:
        RUN


rule sample_mdps:
    input:
        belief=rules.belief.output.belief,
    output:
        mdps="<results>/paper/mdps.nc",
    log:
        "<logs>/sample_mdps.log",
    resources:
        **resources(),
    params:
        job=paper_step("mdps", SampleSettings),
    shell:
        RUN


rule sampled_iterates:
    input:
        belief=rules.belief.output.belief,
        mdps=rules.sample_mdps.output.mdps,
    output:
        iterates="<results>/paper/{figure}_sampled.nc",
    log:
        "<logs>/sampled_iterates/{figure}.log",
    benchmark:
        "<benchmarks>/{figure}/sampled_iterates.tsv"
    resources:
        **resources(),
    params:
        job=paper_step("sampled", IterateSettings),
    shell:
        RUN


rule theory_iterates:
    input:
        belief=rules.belief.output.belief,
    output:
        iterates="<results>/paper/{figure}_theory.nc",
    log:
        "<logs>/theory_iterates/{figure}.log",
    resources:
        **resources(),
    params:
        job=paper_step("theory", TheorySettings),
    shell:
        RUN


rule paper_data:
    input:
        belief=rules.belief.output.belief,
        sampled=rules.sampled_iterates.output.iterates,
        theory=rules.theory_iterates.output.iterates,
    output:
        data="<results>/data/{figure}.nc",
    log:
        "<logs>/paper_data/{figure}.log",
    localrule: True
    params:
        job=paper_step("figure_data", FigureSettings),
    shell:
        RUN
