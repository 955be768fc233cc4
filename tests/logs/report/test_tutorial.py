from tutorials import run_page


def test_the_analysts_tutorial_runs_as_written(tmp_path):
    run_page("tutorial-analyst.md", tmp_path)
    assert (tmp_path / "subscribers/report.html").is_file()
