import pytest

from claims.hospital.accounts import save_account
from claims.hospital.models import Account
from claims.hospital.required_sign_on import people_without_sign_on
from claims.staff.models import Access, Person
from shiftswap.web.house.signing_in import MOST_LISTED
from tests.hospital.test_required_sign_on import require_it
from tests.hospital.test_single_sign_on import LINK
from tests.support.floor import MON
from tests.support.hospital import give_id, output_of


@pytest.mark.parametrize("query", ["lopez maria", "E10"])
def test_a_person_is_found_by_words_in_any_order_or_part_of_an_id(floor, admin, query):
    give_id(floor.maria, "e100")

    page = admin.read(f"/house/people/?q={query}")

    assert ("Maria Lopez" in page, "Denise Carter" in page) == (True, False)


def test_correcting_an_id_says_that_the_account_it_let_in_is_still_linked(floor, provider, admin):
    marias_page = f"/house/people/{floor.maria.pk}/"
    assert "still linked" not in admin.tap(marias_page, {"hospital_id": "e200"})
    provider.sign_in(floor.browser(), "e200")

    assert "The account e200 is still linked" in admin.tap(marias_page, {"hospital_id": "e100"})
    assert "No account is linked" in admin.tap(marias_page + "act/", {"action": "unlink"})


def test_a_link_to_a_former_provider_counts_for_nothing(floor, provider, admin, settings):
    provider.sign_in(floor.browser(floor.grace), "abc", LINK)
    assert floor.grace not in people_without_sign_on()

    settings.OIDC_ISSUER = "https://another.example"

    assert floor.grace in people_without_sign_on()
    assert "no longer used" in admin.read(f"/house/people/{floor.grace.pk}/")
    assert "Link my hospital account" in floor.browser(floor.grace).read("/me/")


@pytest.mark.parametrize("page", ["", "people/", "audit/", "tokens/new/"])
def test_the_house_tab_is_the_current_one_on_each_of_its_pages(admin, page):
    how = "true" if page else "page"  # a desktop's side bar marks the page itself

    assert f'<a href="/house/" aria-current="{how}">' in admin.get(f"/house/{page}").text


def test_a_grant_that_shuts_someone_out_says_so(floor, provider):
    admin = require_it(floor, provider)
    give_id(floor.denise, "e200")

    marias, denises = (
        admin.tap("/house/access/", {"person": person.pk, "level": "view"})
        for person in (floor.maria, floor.denise)
    )

    assert "Maria Lopez must use single sign-on, and cannot sign in" in marias
    assert "cannot sign in" not in denises


def test_a_promotion_on_the_staff_page_that_shuts_someone_out_says_so(floor, provider):
    admin = require_it(floor, provider)
    marias_page = floor.url(f"staff/{floor.member(floor.maria).pk}/")
    maria = {"name": "Maria Lopez", "phone": floor.maria.phone, "role": "RN"}
    nina = maria | {"name": "Nina New", "phone": "202-555-0177", "access": Access.CHARGE}

    assert "cannot sign in" not in admin.tap(marias_page, maria | {"access": Access.NURSE})
    assert "Maria Lopez must use single" in admin.tap(
        marias_page, maria | {"access": Access.CHARGE}
    )
    assert "Nina New must use single" in admin.tap(floor.url("staff/new/"), nina)


def test_a_staff_list_that_shuts_someone_out_says_so(floor, provider, tmp_path):
    nina = "name,phone,role,access\nNina New,202-555-0177,RN,charge"
    (omar := tmp_path / "staff.csv").write_text(nina.replace("Nina", "Omar").replace("77", "78"))
    assert "cannot sign in" not in output_of("import_staff", omar, "--unit", floor.unit.name)
    admin = require_it(floor, provider)
    says = "Grace Kim, Nina New, Omar New and Pat Okafor must use single sign-on"

    assert says in admin.tap(floor.url("staff/upload/"), {"pasted": nina})
    assert says in output_of("import_staff", omar, "--unit", floor.unit.name)


def test_the_command_and_the_page_say_who_is_shut_out_until_they_have_an_id(floor, provider):
    admin, marias_page = require_it(floor, provider), f"/house/people/{floor.maria.pk}/"

    assert "cannot sign in" in output_of("grant", floor.maria.phone, "view")
    assert "cannot sign in" not in admin.tap(marias_page, {"hospital_id": "e100"})
    assert "cannot sign in" in admin.tap(marias_page, {"hospital_id": ""})


def test_the_user_is_told_to_ask_someone_who_can_grant_the_access(floor):
    maria = floor.browser(floor.maria)

    assert "ask an administrator" in maria.get("/house/audit/").text
    assert "ask your scheduler" in maria.get(floor.url("board/")).text


def test_the_audit_trail_names_its_time_zone(floor, admin):
    assert f"times are in {floor.unit.timezone}" in admin.read("/house/audit/")


def test_no_code_is_offered_for_someone_who_could_not_use_it(floor, provider):
    admin = require_it(floor, provider)
    give_id(floor.maria, "maria")
    save_account(Account(user_name="maria", is_active=False, details={}))
    Person.objects.update(last_login=floor.at(MON, "08:00"))
    people = [floor.grace, floor.maria, floor.denise]
    Person.objects.filter(pk__in=[person.pk for person in people]).update(last_login=None)

    pages = [admin.read(floor.url(f"staff/{floor.member(person).pk}/")) for person in people]

    for button in ["Show a sign-in QR code", "Text an invitation"]:
        assert [button in page for page in pages] == [False, False, True]
    assert "must sign in with a hospital account" in pages[0]
    assert "each of the 1 who" in admin.read(floor.url("staff/invitations/"))


def test_ending_a_leavers_lock_out_does_not_promise_to_let_them_in(floor, admin):
    give_id(floor.maria, "maria")
    save_account(Account(user_name="maria", is_active=False, details={}))
    assert "you can unlock them" in admin.read(f"/house/people/{floor.maria.pk}/")

    output_of("offboard", floor.maria.phone)

    assert "lets a scheduler put them back" in admin.read(f"/house/people/{floor.maria.pk}/")


def test_an_unmatched_leaver_is_not_lost_in_a_long_list(admin):
    active = [Account(user_name=f"a{n}", is_active=True, details={}) for n in range(MOST_LISTED)]
    Account.objects.bulk_create([*active, Account(user_name="zoe", is_active=False, details={})])

    page = admin.read("/house/signing-in/")

    assert "zoe Inactive" in page
    assert f"Those are the first {MOST_LISTED}" in page


def test_a_secret_that_was_missed_says_what_to_do(admin):
    form = {"name": "Payroll", "form_key": "once"}
    admin.post("/house/tokens/new/", form)

    page = admin.tap("/house/tokens/new/", form)

    assert "sst_" not in page
    assert page.count("Permanently revoke Payroll") == 1
    assert "If you did not copy it, revoke that token" in page
