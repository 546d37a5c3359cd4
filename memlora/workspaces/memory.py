def client_files(r):
    return {}


def warnings(r, f):
    return []


def untracked_setup(r):
    return []
