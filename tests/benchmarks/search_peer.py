"""pyoperon as the peer of the search: constants optimised, no trigonometry, chosen by description length."""

import numpy as np

SYMBOLS = "add,sub,mul,div,constant,variable,exp,log,sqrt,square,tanh,pow"


def operon(inputs, response, deviation, **settings):
    """A fitted regressor. `inputs` has a column for each input."""
    from pyoperon.sklearn import SymbolicRegressor

    defaults = {"optimizer_iterations": 10, "random_state": 0}
    regressor = SymbolicRegressor(
        allowed_symbols=SYMBOLS,
        objectives=["r2", "length"],
        model_selection_criterion="minimum_description_length",
        uncertainty=[float(deviation)],
        **defaults | settings,
    )
    return regressor.fit(np.asfortranarray(inputs), response)
