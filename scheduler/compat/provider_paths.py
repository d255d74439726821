"""The modules of Airflow that provider packages import. This is loaded when `paths.py` lacks a module or a name."""

import getpass
import hashlib
import inspect
import os
from functools import partial

import yaml

from scheduler.common.limits import ID_LENGTH
from scheduler.compat import helpers
from scheduler.compat import provider_bases as bases
from scheduler.compat.paths import offer, standard
from scheduler.core.model.spec import DEFAULT_QUEUE
from scheduler.sdk import host
from scheduler.sdk.decorators import tasks
from scheduler.sdk.definitions import groups, mapping
from scheduler.sdk.exceptions import NotDefined
from scheduler.sdk.execution import instances, providers, secrets_backends
from scheduler.sdk.operators import mail

EXCEPTIONS = ["exceptions", "sdk.exceptions"]
offer(EXCEPTIONS, bases.AirflowOptionalProviderFeatureException, bases.AirflowProviderDeprecationWarning)
MANAGER = ["providers_manager", "sdk.providers_manager_runtime"]
offer(MANAGER, bases.ProvidersManager, ProvidersManagerTaskRuntime=bases.ProvidersManager)
offer(["sensors.base", "sdk.bases.sensor"], bases.poke_mode_only)
offer(["sdk", "sdk.bases.operator"], bases.BaseAsyncOperator)
offer(["models", "models.mappedoperator", "sdk.definitions.mappedoperator"], mapping.MappedOperator)
offer(["models.abstractoperator", "sdk.definitions._internal.abstractoperator"], DEFAULT_QUEUE=DEFAULT_QUEUE)
offer(["models.base"], ID_LEN=ID_LENGTH)
offer(["sdk.types"], RuntimeTaskInstanceProtocol=instances.TaskInstance)
offer(["sdk.exceptions"], bases.AirflowRuntimeError)
offer(["sdk._shared.configuration.exceptions"], AirflowConfigException=NotDefined)
BASE_DECORATOR = ["decorators.base", "sdk.bases.decorator"]
offer(BASE_DECORATOR, bases.DecoratedOperator, bases.task_decorator_factory, tasks.TaskDecorator)
offer(BASE_DECORATOR, groups.get_unique_task_id, is_async_callable=inspect.iscoroutinefunction)

# Helpers
offer(["utils.deprecation_tools"], add_deprecated_classes=bases.do_nothing)
TYPES = ["utils.types", "sdk.definitions._internal.types"]
offer(TYPES, helpers.ArgNotSet, helpers.is_arg_set, NOTSET=helpers.NOTSET, SET_DURING_EXECUTION=helpers.ArgNotSet())
offer(["utils.helpers"], helpers.at_most_one, helpers.exactly_one, helpers.validate_key)
offer(["utils.helpers"], helpers.chunks, helpers.convert_camel_to_snake, helpers.merge_dicts, helpers.prune_dict)
MODULE_LOADING = ["utils.module_loading", "sdk.module_loading", "sdk._shared.module_loading"]
offer(MODULE_LOADING, helpers.is_valid_dotpath, helpers.iter_namespace, helpers.qualname, providers.import_string)
offer(["utils.operator_helpers", "sdk.bases.decorator"], helpers.determine_kwargs)
offer(["utils.context", "sdk.definitions.context"], helpers.context_merge)
offer(["utils.operator_helpers", "sdk.execution_time.context"], helpers.context_to_airflow_vars)
offer(standard("utils.python_virtualenv"), helpers.prepare_virtualenv)
offer(["security.kerberos"], helpers.get_kerberos_principal, helpers.renew_from_kt)
offer(["utils.email"], mail.build_mime_message)
offer(["utils.hashlib_wrapper"], md5=partial(hashlib.md5, usedforsecurity=False))
offer(["utils.log.secrets_masker", "sdk.log"], redact=helpers.redact)
offer(["utils.platform"], getpass.getuser)
offer(["utils.process_utils"], helpers.patch_environ)
offer(["utils.strings"], helpers.to_boolean)
offer(["utils.timeout", "sdk.execution_time.timeout"], helpers.timeout)
offer(["utils.yaml"], yaml.dump, yaml.safe_dump, yaml.safe_load, yaml.safe_load_all, yaml.FullLoader, yaml.YAMLError)
offer(["settings", "configuration"], AIRFLOW_HOME=os.environ.get("AIRFLOW_HOME", str(host.home())))
offer(["settings"], DAGS_FOLDER=str(host.project.dags_folder if host.project else host.home() / "dags"))

# Secrets backends
offer(["secrets", "secrets.base_secrets", "sdk.bases.secrets_backend"], secrets_backends.BaseSecretsBackend)
offer(["secrets.local_filesystem"], secrets_backends.LocalFilesystemBackend)

# Lineage, metrics, links and the database
offer(["lineage.hook", "sdk.lineage"], get_hook_lineage_collector=bases.LineageCollector)
offer(["listeners"], bases.hookimpl)
offer(["stats", "sdk.observability.stats"], bases.Stats)
offer(["sdk", "models", "models.baseoperator", "models.baseoperatorlink"], bases.BaseOperatorLink)
offer(["settings"], pod_mutation_hook=bases.do_nothing, Session=bases.create_session)
offer(["utils.session", "utils.db"], bases.create_session, bases.provide_session, NEW_SESSION=None)
