"""The findings of `check`, for CI systems."""

from collections import Counter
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
        seen: Counter[tuple[str, str]] = Counter()
        for finding in findings:
            group, name = printable(f"{campaign}.{finding.kind}"), printable(finding.subject)
            # GitLab shows only one of the cases that share a name, and only a failure's text.
            seen[group, name] += 1
            if seen[group, name] > 1:
                name += f" ({seen[group, name]})"
            case = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
            if finding.failure:
                message = printable(finding.failure)
                ElementTree.SubElement(case, "failure", message=message).text = message
            elif finding.skipped:
                ElementTree.SubElement(case, "skipped")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"
