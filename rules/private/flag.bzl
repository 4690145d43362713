"""Command-line flags."""

visibility("//rules/...")

FlagInfo = provider("A flag's value.", fields = ["value"])

def _flag_impl(ctx):
    return [FlagInfo(value = ctx.build_setting_value)]

bool_flag = rule(implementation = _flag_impl, build_setting = config.bool(flag = True))

repeatable_flag = rule(implementation = _flag_impl, build_setting = config.string_list(flag = True, repeatable = True))

NO_POLICY = {"_no_policy": attr.label(default = Label("//rules:no_policy"))}

def no_policy_flag(ctx):
    """Returns the flag that turns the policy off, as the user would type it."""
    return "--%s//rules:no_policy" % ("@stressgate" if ctx.attr._no_policy.label.workspace_name else "")
