"""The rounds of the bundled model that need a GPU: the second network, and what it teaches.

bundled.py runs them. A GPU could take several times the samples that its machine's cores can make,
so these rounds draw each sample several times from a pool.
"""
