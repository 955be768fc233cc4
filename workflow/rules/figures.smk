# A figure reads only its own NetCDF file, and has a target of its own name.


def figures(names):
    return expand("results/figures/{name}.{kind}", name=names, kind=["pdf", "png"])


def figure_module(name):
    return f"studies.{name}.figure" if name in STUDIES else f"studies.paper.{name}"


def caption(name):
    return str(FOLDER / name / "caption.rst" if name in STUDIES else FOLDER / f"paper/{name}.rst")


for figure_name in PAPER_FIGURES + STUDIES:

    rule:
        name:
            figure_name
        input:
            f"results/data/{figure_name}.nc",
        output:
            f"results/figures/{figure_name}.pdf",
            report(
                f"results/figures/{figure_name}.png",
                caption=caption(figure_name),
                category="Studies" if figure_name in STUDIES else "Paper",
                labels={"figure": figure_name},
            ),
        localrule: True
        params:
            job=job("render", figure_module(figure_name)),
        shell:
            RUN
