"""The one schema in the words of the AWS CLI, CloudFormation and Terraform, and the IAM policy."""

import json
from typing import Any

from botocore import xform_name

from tablestock.table.schema.tables import INDEX, TTL_ATTRIBUTE, declared_tables

# What `schema.definition` returns: a CreateTable request.
Definition = dict[str, Any]


def with_throughput(table: Definition, warm: list[int] | None, cap: list[int] | None) -> Definition:
    """For the index too, since one that cannot keep up throttles its table."""
    given = {
        name: dict(zip(keys, units, strict=True))
        for name, keys, units in (
            ("WarmThroughput", ("ReadUnitsPerSecond", "WriteUnitsPerSecond"), warm),
            ("OnDemandThroughput", ("MaxReadRequestUnits", "MaxWriteRequestUnits"), cap),
        )
        if units
    }
    indexes = [index | given for index in table["GlobalSecondaryIndexes"]]
    return table | given | {"GlobalSecondaryIndexes": indexes}


def cli(table: Definition) -> str:
    name = f"--table-name {table['TableName']}"
    options = {
        "attribute-definitions": table["AttributeDefinitions"],
        "key-schema": table["KeySchema"],
        "global-secondary-indexes": table["GlobalSecondaryIndexes"],
        "provisioned-throughput": table.get("ProvisionedThroughput"),
        "warm-throughput": table.get("WarmThroughput"),
        "on-demand-throughput": table.get("OnDemandThroughput"),
    }
    commands = [
        [
            f"create-table {name}",
            *(f"--{option} '{json.dumps(value)}'" for option, value in options.items() if value),
            f"--billing-mode {table['BillingMode']}",
            "--deletion-protection-enabled",
        ],
        [f"wait table-exists {name}"],
        [
            f"update-time-to-live {name}",
            f"--time-to-live-specification Enabled=true,AttributeName={TTL_ATTRIBUTE}",
        ],
        [
            f"update-continuous-backups {name}",
            "--point-in-time-recovery-specification PointInTimeRecoveryEnabled=true",
        ],
    ]
    # Chained rather than under `set -e`, which would close the terminal that it is pasted into.
    return " &&\n".join("aws dynamodb " + " \\\n  ".join(command) for command in commands)


def table_resource(table: Definition) -> dict[str, Any]:
    protections = {
        "TimeToLiveSpecification": {"AttributeName": TTL_ATTRIBUTE, "Enabled": True},
        "PointInTimeRecoverySpecification": {"PointInTimeRecoveryEnabled": True},
        "DeletionProtectionEnabled": True,
    }
    return {
        "Type": "AWS::DynamoDB::Table",
        # The empty table of a first deployment that failed would block the second.
        "DeletionPolicy": "RetainExceptOnCreate",
        "UpdateReplacePolicy": "Retain",
        "Properties": table | protections,
    }


def cloudformation(table: Definition) -> str:
    template = {
        "AWSTemplateFormatVersion": "2010-09-09",
        "Description": "The Tablestock table",
        "Resources": {"Table": table_resource(table)},
        "Outputs": {"TableArn": {"Value": {"Fn::GetAtt": ["Table", "Arn"]}}},
    }
    return json.dumps(template, indent=2)


def terraform(table: Definition) -> str:
    (index,) = table["GlobalSecondaryIndexes"]
    resource = _block(
        'resource "aws_dynamodb_table" "tablestock"',
        *(
            _block("attribute", name=attribute["AttributeName"], type=attribute["AttributeType"])
            for attribute in table["AttributeDefinitions"]
        ),
        _block(
            "global_secondary_index",
            *(
                _block("key_schema", attribute_name=key["AttributeName"], key_type=key["KeyType"])
                for key in index["KeySchema"]
            ),
            *_throughput(index),
            name=index["IndexName"],
            projection_type=index["Projection"]["ProjectionType"],
            **_capacity(index),
        ),
        *_throughput(table),
        _block("ttl", attribute_name=TTL_ATTRIBUTE, enabled=True),
        _block("point_in_time_recovery", enabled=True),
        name=table["TableName"],
        **{f"{key['KeyType'].lower()}_key": key["AttributeName"] for key in table["KeySchema"]},
        billing_mode=table["BillingMode"],
        **_capacity(table),
        deletion_protection_enabled=True,
    )
    provider = _block("aws =", source="hashicorp/aws", version="~> 6.46")
    return "\n".join([*_block("terraform", _block("required_providers", provider)), "", *resource])


def _capacity(part: Definition) -> dict[str, Any]:
    if not (units := part.get("ProvisionedThroughput")):
        return {}
    return {
        "read_capacity": units["ReadCapacityUnits"],
        "write_capacity": units["WriteCapacityUnits"],
    }


def _throughput(part: Definition) -> list[list[str]]:
    return [
        _block(xform_name(name), **{xform_name(key): units for key, units in part[name].items()})
        for name in ("WarmThroughput", "OnDemandThroughput")
        if name in part
    ]


def _block(header: str, /, *blocks: list[str], **arguments: Any) -> list[str]:
    """Lines of HCL, laid out as `terraform fmt` wants them."""
    width = max(map(len, arguments), default=0)
    body = [f"{name:<{width}} = {json.dumps(value)}" for name, value in arguments.items()]
    for block in blocks:
        body += ["", *block] if body else block
    return [f"{header} {{", *(f"  {line}".rstrip() for line in body), "}"]


def statements(tables: str, name: str) -> list[dict[str, Any]]:
    """`tables` is the start of a table's ARN. Those that the project declares are granted too."""
    arn = tables + name
    # A transaction has no action of its own: it needs those of its parts.
    rows = "BatchGetItem ConditionCheckItem DeleteItem GetItem PutItem Query UpdateItem"
    grants = [
        ("ServeRows", arn, rows),
        ("ServeLists", f"{arn}/index/{INDEX}", "Query"),
        ("RunCommands", arn, "DescribeTable DescribeTimeToLive Scan"),
        ("CreateTable", arn, "CreateTable UpdateTimeToLive"),
    ]
    for number, table in enumerate(
        sorted({each.name for each in declared_tables if not each.ours}), 1
    ):
        # Staff lists of such a table scan it, a page at a time.
        grants.append((f"ServeTable{number}", tables + table, f"{rows} DescribeTable Scan"))
        grants.append((f"ServeIndexes{number}", f"{tables}{table}/index/*", "Query"))
    return [
        {
            "Sid": sid,
            "Effect": "Allow",
            "Action": [f"dynamodb:{action}" for action in actions.split()],
            "Resource": resource,
        }
        for sid, resource, actions in grants
    ]


def iam(table: Definition) -> str:
    granted = statements("arn:aws:dynamodb:*:*:table/", table["TableName"])
    return json.dumps({"Version": "2012-10-17", "Statement": granted}, indent=2)


FORMATS = {"cli": cli, "cloudformation": cloudformation, "terraform": terraform, "iam": iam}
