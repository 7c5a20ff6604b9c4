"""Function spaces and virtual patterns for whole recordings.

A saved model holds the sizes that trade time for error, but not the constants that define the
aspects and their distances. Changing one of those changes what saved models predict.
"""
