"""The tie game of Pagan and Dörfler (2019)."""
