"""The MPS and LP formats, as solvers and modelling libraries write them."""
