from dmfp.api.methods import APPROXIMATIONS
from dmfp.studies.shared import method_settings
from dmfp.theory.maxima import MAXIMA


def test_the_config_knows_the_librarys_methods_and_maxima():
    options = {name: {*m.options, *["draws"] * m.samples} for name, m in APPROXIMATIONS.items()}
    assert options | {"sampling": {"draws", "control_variate"}} == method_settings.METHODS
    assert method_settings.MAXIMA == MAXIMA
