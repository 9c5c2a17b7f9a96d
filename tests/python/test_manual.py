import pytest

from product import manual_pages, run_page


@pytest.mark.parametrize("page", manual_pages(with_torch=False), ids=str)
def test_the_examples_print_what_they_say(page, folder):
    run_page(page)
