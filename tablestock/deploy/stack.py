"""One CloudFormation stack for the whole site: table, function, URL, schedule and role."""

import json
from typing import Any

from django.conf import settings

from tablestock.deploy.definitions import Definition, statements, table_resource

_Json = dict[str, Any]
_FUNCTION = {"Fn::GetAtt": ["Function", "Arn"]}
_GOES_WITH_THE_STACK = {"DeletionPolicy": "Delete", "UpdateReplacePolicy": "Delete"}


def lambda_stack(table: Definition, python: str) -> str:
    # A parameter's name cannot hold "_".
    passed = {
        name: name.removeprefix("TABLESTOCK_").title().replace("_", "")
        for name in getattr(settings, "TABLESTOCK_LAMBDA_PARAMETERS", ())
    }
    resources = {
        "Table": table_resource(table) | {"Condition": "TableIsNew"},
        "SecretKey": _resource(
            "SecretsManager::Secret",
            GenerateSecretString={"PasswordLength": 64, "ExcludePunctuation": True},
        )
        | _GOES_WITH_THE_STACK,
        "Logs": _resource("Logs::LogGroup", RetentionInDays=30) | _GOES_WITH_THE_STACK,
        "Role": _role(table["TableName"]),
        "Function": _function(table["TableName"], python, passed),
        **_url(),
        **(_schedule() if getattr(settings, "TABLESTOCK_LAMBDA_SCHEDULE", ()) else {}),
    }
    template = {
        "AWSTemplateFormatVersion": "2010-09-09",
        "Description": "A Tablestock site on Lambda. Run upgrade_table after each deployment.",
        "Parameters": _parameters(passed),
        "Conditions": {"TableIsNew": {"Fn::Equals": [{"Ref": "NewTable"}, "yes"]}},
        "Resources": resources,
        "Outputs": {"Url": {"Value": {"Fn::GetAtt": ["FunctionUrl", "FunctionUrl"]}}},
    }
    return json.dumps(template, indent=2)


def _resource(kind: str, **properties: Any) -> _Json:
    return {"Type": f"AWS::{kind}", "Properties": properties}


def _parameters(passed: dict[str, str]) -> _Json:
    def text(description: str, **more: Any) -> _Json:
        return {"Type": "String", "Description": description, **more}

    return {
        "CodeBucket": text("The S3 bucket, in this region, that holds build_lambda's package."),
        "CodeKey": text("The package's key. A new package needs a new key."),
        "NewTable": text(
            "no, to use a table that exists outside this stack.",
            Default="yes",
            AllowedValues=["yes", "no"],
        ),
        # Hidden, as a setting such as a mail server's URL can hold a password.
        **{passed[name]: text(f"The setting {name}.", Default="", NoEcho=True) for name in passed},
    }


def _role(table_name: str) -> _Json:
    arn = "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/" + table_name
    serving = [
        statement | {"Resource": {"Fn::Sub": statement["Resource"]}}
        for statement in statements(arn)
        if statement["Sid"].startswith("Serve")
    ]
    logging = {
        "Sid": "WriteLogs",
        "Effect": "Allow",
        "Action": ["logs:CreateLogStream", "logs:PutLogEvents"],
        "Resource": {"Fn::GetAtt": ["Logs", "Arn"]},
    }
    trust = {
        "Effect": "Allow",
        "Principal": {"Service": "lambda.amazonaws.com"},
        "Action": "sts:AssumeRole",
    }
    policy = {"Version": "2012-10-17", "Statement": [*serving, logging]}
    return _resource(
        "IAM::Role",
        AssumeRolePolicyDocument={"Version": "2012-10-17", "Statement": [trust]},
        Policies=[{"PolicyName": "Serve", "PolicyDocument": policy}],
    )


def _function(table_name: str, python: str, passed: dict[str, str]) -> _Json:
    variables = {
        "TABLESTOCK_BACKEND": "aws",
        "TABLESTOCK_TABLE": table_name,
        "TABLESTOCK_HTTPS": "on",
        "DJANGO_SETTINGS_MODULE": settings.SETTINGS_MODULE,
        # The URL is made after the function, so the function cannot name it in full.
        "DJANGO_ALLOWED_HOSTS": {"Fn::Sub": ".lambda-url.${AWS::Region}.on.aws"},
        "DJANGO_SECRET_KEY": {"Fn::Sub": "{{resolve:secretsmanager:${SecretKey}:SecretString}}"},
        **{name: {"Ref": parameter} for name, parameter in passed.items()},
    }
    return _resource(
        "Lambda::Function",
        Runtime=f"python{python}",
        Architectures=["x86_64"],
        Handler="tablestock.aws_lambda.handler",
        Code={"S3Bucket": {"Ref": "CodeBucket"}, "S3Key": {"Ref": "CodeKey"}},
        Role={"Fn::GetAtt": ["Role", "Arn"]},
        # A function's share of a processor grows with its memory.
        MemorySize=1024,
        # For imports. Other pages end at the table's deadline.
        Timeout=300,
        LoggingConfig={"LogGroup": {"Ref": "Logs"}},
        Environment={"Variables": variables},
    )


def _permit(principal: str, action: str, **limits: Any) -> _Json:
    return _resource(
        "Lambda::Permission", FunctionName=_FUNCTION, Principal=principal, Action=action, **limits
    )


def _url() -> _Json:
    # A public URL needs both permissions. The second does not allow other ways of invoking.
    return {
        "FunctionUrl": _resource("Lambda::Url", TargetFunctionArn=_FUNCTION, AuthType="NONE"),
        "AnyoneOpensTheUrl": _permit("*", "lambda:InvokeFunctionUrl", FunctionUrlAuthType="NONE"),
        "UrlInvokes": _permit("*", "lambda:InvokeFunction", InvokedViaFunctionUrl=True),
    }


def _schedule() -> _Json:
    rule = {"Fn::GetAtt": ["Schedule", "Arn"]}
    return {
        "Schedule": _resource(
            "Events::Rule",
            ScheduleExpression="rate(1 minute)",
            Targets=[{"Id": "Function", "Arn": _FUNCTION}],
        ),
        "ScheduleInvokes": _permit("events.amazonaws.com", "lambda:InvokeFunction", SourceArn=rule),
    }
