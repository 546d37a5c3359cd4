"""What an import says, to the files of the checkout that it means."""
