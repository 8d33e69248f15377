"""Charts on paper, with matplotlib.

Text is measured and everything is placed in inches, so that no figure needs a layout pass.
"""
