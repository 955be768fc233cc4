"""How fast DMFP's errors fall as the number of states grows."""
