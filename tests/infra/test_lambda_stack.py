"""`print_infra lambda`, and what `build_lambda` refuses. test_iam.py has the calls."""

import io
import json
import re
from zipfile import ZipFile

import pytest
from django.conf import settings as django_settings

from tablestock import Table
from tests.support.engines import client_for


def stack(manage, *args):
    return json.loads(manage("print_infra", "lambda", *args).stdout)


def test_no_secret_is_in_the_template(manage, settings):
    settings.TABLESTOCK_EMAIL_URL = "smtp://me:hunter2@host"
    template = stack(manage)
    assert django_settings.SECRET_KEY not in json.dumps(template)
    assert "hunter2" not in json.dumps(template)
    assert template["Parameters"]["EmailUrl"]["NoEcho"]


def test_the_role_has_what_pages_need_and_its_own_log(manage):
    (policy,) = stack(manage)["Resources"]["Role"]["Properties"]["Policies"]
    granted = {each["Sid"]: each["Action"] for each in policy["PolicyDocument"]["Statement"]}
    printed = json.loads(manage("print_infra", "iam").stdout)["Statement"]
    assert granted.pop("WriteLogs") == ["logs:CreateLogStream", "logs:PutLogEvents"]
    assert granted == {each["Sid"]: each["Action"] for each in printed[:2]}


def test_the_role_reaches_a_table_that_the_project_declares(manage, monkeypatch):
    monkeypatch.setattr("tablestock.deploy.definitions.declared_tables", tables := [])
    monkeypatch.setattr("tablestock.table.schema.foreign.declared_tables", tables)
    Table("Fleet", pk="id")
    (policy,) = stack(manage)["Resources"]["Role"]["Properties"]["Policies"]
    granted = {each["Sid"]: each for each in policy["PolicyDocument"]["Statement"]}
    assert granted["ServeTable1"]["Resource"]["Fn::Sub"].endswith(":table/Fleet")
    assert "dynamodb:CreateTable" not in granted["ServeTable1"]["Action"]


def test_a_project_with_nothing_to_run_has_no_schedule(manage, settings):
    assert "Schedule" in stack(manage)["Resources"]
    del settings.TABLESTOCK_LAMBDA_SCHEDULE
    assert "Schedule" not in stack(manage)["Resources"]


def test_the_runtime_can_be_chosen(manage):
    function = stack(manage, "--python", "3.14")["Resources"]["Function"]
    assert function["Properties"]["Runtime"] == "python3.14"


@pytest.mark.parametrize("command", ["print_infra lambda", "build_lambda shop.zip"])
def test_a_running_python_that_lambda_lacks_is_named(manage, monkeypatch, command):
    monkeypatch.setattr("tablestock.deploy.runtimes.RUNNING_PYTHON", "3.99")
    assert "Python 3.99 is not one of the Lambda runtimes" in manage.refusal(*command.split())


def test_the_table_is_made_after_all_that_could_fail(manage):
    resources = stack(manage)["Resources"]
    assert resources["Table"]["DeletionPolicy"] == "RetainExceptOnCreate"
    before, named = set(), ["Table"]
    while named:
        text = json.dumps(resources[named.pop()])
        named += (new := {it for it in resources if re.search(rf'["{{]{it}["}}]', text)} - before)
        before |= new
    assert resources.keys() - before == {"Table"}


def test_cloudfront_caches_only_files_and_pictures_and_proves_itself_to_the_function(manage):
    resources = stack(manage)["Resources"]
    config = resources["Distribution"]["Properties"]["DistributionConfig"]
    cached = [each["PathPattern"] for each in config["CacheBehaviors"]]
    assert cached == ["/static/*", "/pictures/*", "/logo/*"]
    assert resources["Caching"]["Properties"]["CachePolicyConfig"]["MinTTL"] == 0
    (header,) = config["Origins"][0]["OriginCustomHeaders"]
    variables = resources["Function"]["Properties"]["Environment"]["Variables"]
    assert header["HeaderValue"] in variables["TABLESTOCK_EDGE_SECRET"]["Fn::If"]


def test_warm_throughput_and_the_cap_reach_the_table_and_its_index(manage):
    table = stack(manage, "--warm", 12000, 9000, "--cap", 20000, 9500)["Resources"]["Table"]
    for part in (table["Properties"], *table["Properties"]["GlobalSecondaryIndexes"]):
        assert part["WarmThroughput"]["WriteUnitsPerSecond"] == 9000
        assert part["OnDemandThroughput"]["MaxWriteRequestUnits"] == 9500
    assert "capped" in manage.refusal("print_infra", "cli", "--cap", 9, 9, "--provisioned", 9, 9)
    assert "12000 4000" in manage.refusal("print_infra", "cli", "--warm", 9, 9)


@pytest.mark.parametrize("name", ["shop.tar", "missing/shop.zip"])
def test_a_package_that_could_not_be_saved_is_refused_before_it_is_built(manage, tmp_path, name):
    assert "Name a .zip file" in manage.refusal("build_lambda", tmp_path / name)


@pytest.mark.slow
def test_a_failed_build_gives_pip_s_reason_and_keeps_the_old_package(manage, tmp_path):
    (tmp_path / "shop.zip").write_text("old")
    (listed := tmp_path / "requirements.txt").write_text("not=a=library")
    said = manage.refusal("build_lambda", tmp_path / "shop.zip", "--requirements", listed)
    assert "Invalid requirement" in said
    assert (tmp_path / "shop.zip").read_text() == "old"


@pytest.mark.slow
def test_the_stack_makes_a_table_that_one_upgrade_completes(
    ministack_url, on_ministack, table_name
):
    # An empty package, so that the emulator's schedule has nothing to run.
    with ZipFile(code := io.BytesIO(), "w") as archive:
        archive.writestr("empty", "")
    s3, stacks = (client_for(ministack_url, name) for name in ("s3", "cloudformation"))
    s3.create_bucket(Bucket=table_name)
    s3.put_object(Bucket=table_name, Key="shop.zip", Body=code.getvalue())
    given = {"CodeBucket": table_name, "CodeKey": "shop.zip"}
    stacks.create_stack(
        StackName=table_name,
        TemplateBody=json.dumps(stack(on_ministack)),
        Parameters=[{"ParameterKey": key, "ParameterValue": value} for key, value in given.items()],
        Capabilities=["CAPABILITY_IAM"],
    )
    stacks.get_waiter("stack_create_complete").wait(StackName=table_name, WaiterConfig={"Delay": 1})
    made = stacks.describe_stack_resource(StackName=table_name, LogicalResourceId="Function")
    variables = client_for(ministack_url, "lambda").get_function_configuration(
        FunctionName=made["StackResourceDetail"]["PhysicalResourceId"]
    )["Environment"]["Variables"]
    assert len(variables["DJANGO_SECRET_KEY"]) == 64

    as_the_function = on_ministack.with_env(**variables)
    assert as_the_function("upgrade_table").returncode == 0
    assert as_the_function("upgrade_table", "--check").returncode == 0
