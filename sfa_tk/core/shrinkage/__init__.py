"""SFA for classes, with a ridge penalty in place of the bootstrap.

The functions that vary least within K classes span the same space as the least-squares fits to
the classes' indicators, and that stays so under a ridge penalty. So one ridge regression gives all
K - 1 slow functions, and its leave-one-out error comes in closed form.
"""
