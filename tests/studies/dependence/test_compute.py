import pytest
from statistics_checks import assert_within_errors

from dmfp.models.learned import isotropic_belief
from dmfp.solvers.objective import Objective
from dmfp.studies.dependence import compute as dependence
from dmfp.studies.shared.pooled import Pool


@pytest.mark.parametrize(
    ("case", "option"),
    [
        (dependence.correlated_rewards, 0.2),
        (dependence.shared_row, False),
        (dependence.shared_row, True),
    ],
)
def test_the_theory_of_dependent_pairs(case, option, rng):
    cell = case(option, Pool(isotropic_belief(60, 2, rng), Objective(0.9), 3000, 0))
    for name in ("mean_error", "excess_variance", "correlation"):
        assert_within_errors(cell[name], cell[f"{name}_theory"], cell[f"{name}_se"])
    assert_within_errors(
        cell.paired_error, cell.mean_error, cell.mean_error_se + cell.paired_error_se
    )
    assert cell.paired_error_se < cell.mean_error_se / 5
