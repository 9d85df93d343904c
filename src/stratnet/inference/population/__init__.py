"""The population model: a logit in each tie's marginal payoff, with tastes partly pooled."""
