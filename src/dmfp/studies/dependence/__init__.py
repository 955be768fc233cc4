"""What happens to DMFP when the pairs' parameters are not independent."""
