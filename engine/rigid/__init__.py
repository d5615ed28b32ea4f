"""The rigid solver: lasting contacts, solved tick by tick and island by island."""
