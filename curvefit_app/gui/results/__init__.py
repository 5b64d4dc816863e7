"""The equation and the tabs under the plot."""
