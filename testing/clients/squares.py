"""Builds a DAG with Hera, runs it on the server that the arguments name, and prints what it gave."""

import json
import sys

from hera.shared import global_config
from hera.workflows import DAG, Parameter, Workflow, WorkflowTemplate, models, script

global_config.host, global_config.token, global_config.namespace = sys.argv[1:]
global_config.image = "python:alpine3.6"
global_config.script_command = ["python3"]


@script()
def numbers(count: int):
    import json

    print(json.dumps(list(range(1, count + 1))))


@script()
def square(n: int):
    print(n * n)


@script(outputs=Parameter(name="total", value_from=models.ValueFrom(path="/tmp/total")))
def add(squares: list):
    with open("/tmp/total", "w") as out:
        out.write(str(sum(int(each) for each in squares)))
    print("added")


with WorkflowTemplate(name="squares", entrypoint="main") as template:
    with DAG(name="main"):
        first = numbers(arguments={"count": 3})
        second = square(with_param=first.result)
        first >> second >> add(arguments={"squares": second.result})

template.lint()
template.update()
template.update()

workflow = Workflow(generate_name="squares-", workflow_template_ref=models.WorkflowTemplateRef(name="squares"))
workflow.create()
ended = workflow.wait(poll_interval=1)
service = workflow.workflows_service
last = next(node for node in ended.status.nodes.values() if node.display_name == "add")
pod = last.id.replace(workflow.name, workflow.name + "-add")

print(
    json.dumps(
        {
            "phase": ended.status.phase,
            "total": last.outputs.parameters[0].value,
            "listed": workflow.name in [each.metadata.name for each in service.list_workflows().items],
            "logRead": service.workflow_logs(workflow.name, pod_name=pod, container="main") is not None,
            "link": workflow.get_workflow_link(),
        }
    )
)
