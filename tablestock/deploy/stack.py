"""One CloudFormation stack for the whole site: table, function, URL, domain, schedule and role."""

import json
from typing import Any

from django.conf import settings

from tablestock.deploy.cloudfront import cloudfront
from tablestock.deploy.definitions import Definition, statements, table_resource

_Json = dict[str, Any]
_FUNCTION = {"Fn::GetAtt": ["Function", "Arn"]}
_URL = {"Fn::GetAtt": ["FunctionUrl", "FunctionUrl"]}
_EDGE_SECRET = {"Fn::Sub": "{{resolve:secretsmanager:${EdgeSecret}:SecretString}}"}
_CERTIFICATE = "With a Domain, CertificateArn is the ARN of its ACM certificate in us-east-1."
_GOES_WITH_THE_STACK = {"DeletionPolicy": "Delete", "UpdateReplacePolicy": "Delete"}


def lambda_stack(table: Definition, python: str) -> str:
    # A parameter's name cannot hold "_".
    passed = {
        name: name.removeprefix("TABLESTOCK_").title().replace("_", "")
        for name in getattr(settings, "TABLESTOCK_LAMBDA_PARAMETERS", ())
    }
    resources = {
        "SecretKey": _secret(),
        "Logs": _resource("Logs::LogGroup", RetentionInDays=30) | _GOES_WITH_THE_STACK,
        "Role": _role(table["TableName"]),
        "Function": _function(table["TableName"], python, passed),
        **_url(),
        **(_schedule() if getattr(settings, "TABLESTOCK_LAMBDA_SCHEDULE", ()) else {}),
    }
    optional = {"EdgeSecret": _secret(), **cloudfront(_URL, _EDGE_SECRET)}
    # Last, since a table that is protected from deletion outlives a deployment that fails after it.
    after_all = {
        "DependsOn": sorted(resources.keys() - {"SecretKey", "Logs", "Role"}),
        "Metadata": {"After": _with_domain({"Ref": "Distribution"}, "")},
    }
    resources |= {name: each | {"Condition": "HasDomain"} for name, each in optional.items()}
    resources["Table"] = table_resource(table) | after_all | {"Condition": "TableIsNew"}
    target = {
        "Description": "Point the domain at this name, with a CNAME or an alias record.",
        "Value": {"Fn::GetAtt": ["Distribution", "DomainName"]},
        "Condition": "HasDomain",
    }
    template = {
        "AWSTemplateFormatVersion": "2010-09-09",
        "Description": "A Tablestock site on Lambda. Run upgrade_table after each deployment.",
        "Parameters": _parameters(passed),
        "Rules": {
            "DomainHasCertificate": {
                "RuleCondition": _given("Domain"),
                "Assertions": [
                    {"Assert": _given("CertificateArn"), "AssertDescription": _CERTIFICATE}
                ],
            }
        },
        "Conditions": {
            "TableIsNew": {"Fn::Equals": [{"Ref": "NewTable"}, "yes"]},
            "HasDomain": _given("Domain"),
            "HasCertificate": _given("CertificateArn"),
            "CopiesAreCapped": _given("MostCopies"),
        },
        "Resources": resources,
        "Outputs": {
            "Url": {"Value": _with_domain({"Fn::Sub": "https://${Domain}/"}, _URL)},
            "DomainTarget": target,
        },
    }
    return json.dumps(template, indent=2)


def _resource(kind: str, **properties: Any) -> _Json:
    return {"Type": f"AWS::{kind}", "Properties": properties}


def _given(parameter: str) -> _Json:
    return {"Fn::Not": [{"Fn::Equals": [{"Ref": parameter}, ""]}]}


def _with_domain(then: object, otherwise: object) -> _Json:
    return {"Fn::If": ["HasDomain", then, otherwise]}


def _secret() -> _Json:
    generated = {"PasswordLength": 64, "ExcludePunctuation": True}
    return (
        _resource("SecretsManager::Secret", GenerateSecretString=generated) | _GOES_WITH_THE_STACK
    )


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
        "Domain": text(
            "A domain of your own, such as shop.example, to serve through CloudFront.",
            Default="",
            AllowedPattern="[a-z0-9.-]*",
        ),
        "CertificateArn": text(
            _CERTIFICATE, Default="", AllowedPattern="(arn:[a-z-]+:acm:us-east-1:.+)?"
        ),
        "MostCopies": text(
            "The most copies of the function that may run at once, which caps its bill.",
            Default="",
            AllowedPattern="([1-9][0-9]*)?",
        ),
        # Hidden, as a setting such as a mail server's URL can hold a password.
        **{passed[name]: text(f"The setting {name}.", Default="", NoEcho=True) for name in passed},
    }


def _role(table_name: str) -> _Json:
    arn = "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/"
    serving = [
        statement | {"Resource": {"Fn::Sub": statement["Resource"]}}
        for statement in statements(arn, table_name)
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
    own_url = ".lambda-url.${AWS::Region}.on.aws"
    variables = {
        "TABLESTOCK_BACKEND": "aws",
        "TABLESTOCK_TABLE": table_name,
        "TABLESTOCK_HTTPS": "on",
        "DJANGO_SETTINGS_MODULE": settings.SETTINGS_MODULE,
        # The URL is made after the function, so the function cannot name it in full.
        "DJANGO_ALLOWED_HOSTS": _with_domain(
            {"Fn::Sub": own_url + ",${Domain}"}, {"Fn::Sub": own_url}
        ),
        "TABLESTOCK_DOMAIN": {"Ref": "Domain"},
        "TABLESTOCK_EDGE_SECRET": _with_domain(_EDGE_SECRET, ""),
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
        ReservedConcurrentExecutions={
            "Fn::If": ["CopiesAreCapped", {"Ref": "MostCopies"}, {"Ref": "AWS::NoValue"}]
        },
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
