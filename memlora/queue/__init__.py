"""The jobs table. A job may run twice; its effects land once."""
