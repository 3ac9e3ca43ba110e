"""What the tests of `loops trial` share."""


def leftovers(home):
    return [*home.root.glob("state/trials/*"), *home.root.glob("state/mirrors/*/refs/heads/job/trial-*"),
            *home.containers()]
