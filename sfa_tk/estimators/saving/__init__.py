"""Estimators as files that last.

docs/saved-models.md gives the layout, which every later release must read. Its names describe the
model and not the classes that hold it, so a change to those classes ends in this folder.
"""
