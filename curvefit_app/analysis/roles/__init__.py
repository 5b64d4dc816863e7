"""What the samples stage needs to give each row its role, name and dilution."""
