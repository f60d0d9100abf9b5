"""Records a program while its threads run freely."""
