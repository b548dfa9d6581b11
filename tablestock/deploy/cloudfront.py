"""The stack's resources for a domain of one's own, in front of the function's URL."""

from typing import Any

from django.conf import settings

_Json = dict[str, Any]
# CloudFront's managed policies CachingDisabled and AllViewerExceptHostHeader.
_NO_CACHING = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
_ALL_BUT_HOST = "b689b0a8-53d0-40ab-baf2-68738e2966ac"


def cloudfront(url: _Json, secret: _Json) -> _Json:
    origin = {
        "Id": "Function",
        "DomainName": {"Fn::Select": [2, {"Fn::Split": ["/", url]}]},
        "CustomOriginConfig": {
            "OriginProtocolPolicy": "https-only",
            "OriginSSLProtocols": ["TLSv1.2"],
            "OriginReadTimeout": 60,
        },
        # By this the function knows that the visitor's address comes from CloudFront.
        "OriginCustomHeaders": [{"HeaderName": "x-tablestock-edge", "HeaderValue": secret}],
    }
    behaviour = {
        "TargetOriginId": "Function",
        "ViewerProtocolPolicy": "redirect-to-https",
        "OriginRequestPolicyId": _ALL_BUT_HOST,
    }
    methods = ["GET", "HEAD", "OPTIONS", "PUT", "PATCH", "POST", "DELETE"]
    static = [settings.STATIC_URL] if (settings.STATIC_URL or "").startswith("/") else []
    cached = [
        behaviour
        | {"PathPattern": f"{path}*", "CachePolicyId": {"Ref": "Caching"}, "Compress": True}
        for path in (*static, *getattr(settings, "TABLESTOCK_LAMBDA_CACHED", ()))
    ]
    # The managed policy keeps even a private answer for a second. This one obeys Cache-Control.
    caching = {
        "Name": {"Fn::Sub": "${AWS::StackName}-${AWS::Region}"},
        "MinTTL": 0,
        "DefaultTTL": 0,
        "MaxTTL": 365 * 24 * 3600,
        "ParametersInCacheKeyAndForwardedToOrigin": {
            "EnableAcceptEncodingGzip": True,
            "EnableAcceptEncodingBrotli": True,
            "CookiesConfig": {"CookieBehavior": "none"},
            "HeadersConfig": {"HeaderBehavior": "none"},
            "QueryStringsConfig": {"QueryStringBehavior": "all"},
        },
    }
    certificate = {
        "AcmCertificateArn": {"Ref": "CertificateArn"},
        "SslSupportMethod": "sni-only",
        "MinimumProtocolVersion": "TLSv1.2_2021",
    }
    distribution = {
        "Enabled": True,
        "Aliases": [{"Ref": "Domain"}],
        "HttpVersion": "http2and3",
        "ViewerCertificate": {
            "Fn::If": ["HasCertificate", certificate, {"CloudFrontDefaultCertificate": True}]
        },
        "Origins": [origin],
        "DefaultCacheBehavior": behaviour
        | {"AllowedMethods": methods, "CachePolicyId": _NO_CACHING},
        "CacheBehaviors": cached,
    }
    return {
        "Caching": {
            "Type": "AWS::CloudFront::CachePolicy",
            "Properties": {"CachePolicyConfig": caching},
        },
        "Distribution": {
            "Type": "AWS::CloudFront::Distribution",
            "Properties": {"DistributionConfig": distribution},
        },
    }
