"""What held-out answers are worth as evidence, where rows share their luck or time wears on."""
