"""The findings of `check`, for CI systems."""

from collections.abc import Mapping
from xml.etree import ElementTree

from ..analysis.gate import Finding
from ..errors import printable


def junit_xml(findings_by_campaign: Mapping[str, list[Finding]]) -> bytes:
    root = ElementTree.Element("testsuites")
    for campaign, findings in findings_by_campaign.items():
        counts = {
            "tests": len(findings),
            "failures": sum(bool(finding.failure) for finding in findings),
            "skipped": sum(finding.skipped for finding in findings),
        }
        attributes = {"name": printable(campaign)} | {k: str(n) for k, n in counts.items()}
        suite = ElementTree.SubElement(root, "testsuite", attributes)
        for finding in findings:
            group = printable(f"{campaign}.{finding.kind}")
            case = ElementTree.SubElement(
                suite, "testcase", classname=group, name=printable(finding.subject)
            )
            if finding.failure:
                ElementTree.SubElement(case, "failure", message=printable(finding.failure))
            elif finding.skipped:
                ElementTree.SubElement(case, "skipped")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
