def pytest_configure(config):
    config.addinivalue_line("markers", "solver: used by the tests that we import from Pyomo")
