"""What people are owed for their recorded work: rates, monthly statements and payments.

Nothing here moves money, converts a currency or knows of tax."""
