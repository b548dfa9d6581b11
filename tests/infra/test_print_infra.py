"""The printed definitions, each really applied to ministack."""

import io
from functools import partial

import pytest
from django.core.management import call_command

from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import using
from tests.support.commands import ROOT
from tests.support.engines import client_for

COMMITTED = {
    "cli": "create-table.sh",
    "cloudformation": "cloudformation.json",
    "terraform": "table.tf",
    "iam": "iam-policy.json",
}
BOUNDED = ("--warm", "12000", "9000", "--cap", "20000", "9500")
PROVISIONED = ("--provisioned", "30", "20")
# The endpoint and the dummy credentials come from the environment.
PROVIDER = """\
provider "aws" {
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
"""


def printed(*args, table="tablestock"):
    output = io.StringIO()
    with using(TableSettings(backend="aws", table=table)):
        call_command("print_infra", *args, stdout=output)
    return output.getvalue()


@pytest.fixture
def assert_usable(ministack_url, on_ministack, table_name):
    client = client_for(ministack_url)

    def check(*, ttl_and_recovery=True):
        on_demand = client.describe_table(TableName=table_name)["Table"]
        provisioned = client.describe_table(TableName=f"{table_name}-p")["Table"]
        assert on_demand["BillingModeSummary"]["BillingMode"] == "PAY_PER_REQUEST"
        assert on_demand["DeletionProtectionEnabled"]
        for part in (provisioned, *provisioned["GlobalSecondaryIndexes"]):
            units = part["ProvisionedThroughput"]
            assert (units["ReadCapacityUnits"], units["WriteCapacityUnits"]) == (30, 20)

        checked = on_ministack("create_table")
        assert checked.returncode == 0, checked.stderr
        if ttl_and_recovery:
            assert checked.stderr == ""
            backups = client.describe_continuous_backups(TableName=table_name)
            recovery = backups["ContinuousBackupsDescription"]["PointInTimeRecoveryDescription"]
            assert recovery["PointInTimeRecoveryStatus"] == "ENABLED"
        assert "was not changed" in checked.stdout
        assert on_ministack.json("populate_table") == {"created": 13, "existing": 0}
        race = on_ministack.json("simulate_orders")
        assert (race["placed"], race["conflicts"], race["stock_after"]) == (1, 99, 3)

    return check


@pytest.mark.parametrize(("format", "file"), COMMITTED.items())
def test_committed_files_match_the_schema(format, file):
    committed = (ROOT / "infra" / file).read_text()
    assert committed == printed(format), f"Run: manage.py print_infra {format} > infra/{file}"


@pytest.mark.slow
def test_cloudformation_passes_cfn_lint(shell, tmp_path):
    (tmp_path / "a.json").write_text(printed("cloudformation"))
    (tmp_path / "b.json").write_text(printed("cloudformation", *PROVISIONED))
    (tmp_path / "c.json").write_text(printed("lambda", *BOUNDED))
    shell("cfn-lint --include-checks I --template a.json b.json c.json", needs="cfn-lint")


@pytest.mark.slow
def test_cli_command_creates_a_table_that_the_shop_runs_on(shell, table_name, assert_usable):
    shell(printed("cli", *BOUNDED, table=table_name), needs="aws")
    shell(printed("cli", *PROVISIONED, table=f"{table_name}-p"), needs="aws")
    assert_usable()


@pytest.mark.slow
def test_cloudformation_creates_a_table_that_the_shop_runs_on(
    ministack_url, table_name, assert_usable
):
    client = client_for(ministack_url, "cloudformation")
    for name, args in ((table_name, ()), (f"{table_name}-p", PROVISIONED)):
        template = printed("cloudformation", *args, table=name)
        client.create_stack(StackName=name, TemplateBody=template)
        client.get_waiter("stack_create_complete").wait(StackName=name, WaiterConfig={"Delay": 1})
    # ministack's CloudFormation ignores these two properties, so only cfn-lint checks them.
    assert_usable(ttl_and_recovery=False)


@pytest.mark.slow
def test_terraform_creates_a_table_that_the_shop_runs_on(
    shell, tmp_path, table_name, ministack_url, assert_usable
):
    (tmp_path / "table.tf").write_text(printed("terraform", table=table_name))
    (tmp_path / "provisioned").mkdir()
    (tmp_path / "provisioned/table.tf").write_text(
        printed("terraform", *PROVISIONED, table=f"{table_name}-p")
    )
    (tmp_path / "bounded").mkdir()
    (tmp_path / "bounded/table.tf").write_text(printed("terraform", *BOUNDED))
    (tmp_path / "main.tf").write_text(PROVIDER + 'module "p" { source = "./provisioned" }\n')
    shell(
        """
        terraform fmt -check -diff table.tf provisioned/table.tf bounded/table.tf
        terraform -chdir=bounded init -no-color -plugin-dir="$TOOLS/terraform/plugins"
        terraform -chdir=bounded validate -no-color
        terraform init -no-color -plugin-dir="$TOOLS/terraform/plugins"
        """,
        needs="terraform",
    )
    apply = partial(shell, "terraform apply -no-color -auto-approve", needs="terraform")
    try:
        apply()
    except AssertionError as error:
        # Rarely, Terraform sends a CreateTable twice. Then it starts from nothing once more.
        if "Table already exists" not in str(error):
            raise
        client = client_for(ministack_url)
        for name in (table_name, f"{table_name}-p"):
            client.update_table(TableName=name, DeletionProtectionEnabled=False)
            client.delete_table(TableName=name)
        (tmp_path / "terraform.tfstate").unlink(missing_ok=True)
        apply()
    assert_usable()
