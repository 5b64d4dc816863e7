"""The picker of model, weights and penalty."""
