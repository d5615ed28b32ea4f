"""Finds the impulses of contacts and joints, over plain arrays. It knows no shape, entity or event.

Two methods solve the one problem, to leave the least kinetic energy that the constraints allow.
`soft_step.py` iterates over any number of contacts, eight at a time. `direct.py` factorises one island,
for what iterating is slow to settle: joints, and heavy bodies on light ones. `soft_rows.py` joins the two.
"""
