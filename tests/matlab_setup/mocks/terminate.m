function terminate(setting)
global python_is_loaded
assert(setting.ExecutionMode, 'OutOfProcess');
python_is_loaded = [];
end
