-- BizHawk's `forms`. Checkboxes, lists and buttons become the script's options; a button is pressed by toggling it.
local host, use = ...
local common = use "dialects.common"

local forms, controls = {}, use("heap").constant {}

---@param control table
---@return integer handle
local function add(control)
  controls[#controls + 1] = control
  return #controls
end

---@param caption string
---@param default boolean|string
---@param choices string[]?
local function option(caption, default, choices)
  local name = ("%02d %s"):format(#controls, caption)
  host.declare_option(name, default, 0, 0, choices or {})
  return { option = name, seen = host.option(name), Text = caption, choices = choices }
end

host.on_event("frame_start", function()
  for _, control in ipairs(controls) do
    local value = control.option and host.option(control.option)
    if value ~= control.seen and control.on_click then control.on_click() end
    control.seen = value
  end
end)

function forms.newform(_, _, title)
  common.notice_once "its form is shown as options in the Scripts tab"
  return add { Text = title }
end

function forms.label(_, caption) return add { Text = caption } end
function forms.textbox(_, text) return add { Text = text or "" } end
function forms.checkbox(_, caption) return add(option(caption, false)) end
function forms.addclick(handle, callback) controls[handle].on_click = callback end
function forms.ischecked(handle) return forms.getproperty(handle, "Checked") == "True" end
function forms.gettext(handle) return forms.getproperty(handle, "Text") end
function forms.settext(handle, text) controls[handle].Text = text end

function forms.button(_, caption, callback)
  local handle = add(option(caption, false))
  forms.addclick(handle, callback)
  return handle
end

function forms.dropdown(_, items)
  local choices = {}
  for _, item in pairs(items) do
    choices[#choices + 1] = tostring(item)
  end
  table.sort(choices)
  return add(option("list", choices[1] or "", choices))
end

function forms.getproperty(handle, name)
  local control = controls[handle]
  if name == "Checked" then return control.option and host.option(control.option) == true and "True" or "False" end
  if control.choices and (name == "Text" or name == "SelectedItem") then return host.option(control.option) end
  return tostring(control[name] or "")
end

function forms.setproperty(handle, name, value)
  local control = controls[handle]
  control[name] = value
  if name == "Checked" and control.option then
    control.seen = value == true or value == "true"
    host.set_switch(control.option, control.seen)
  end
end

return common.library("forms", forms, "pictureBox openfile setdropdownitems", "destroy destroyall setlocation setsize")
