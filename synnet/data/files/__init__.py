"""From a file to a `Table` of cells, and back to CSV. Nothing here knows about networks."""
