function value = winqueryreg(root, key, name)
assert({root, key, name}, ...
    {'HKEY_LOCAL_MACHINE', 'SOFTWARE\Python\PythonCore\3.11\InstallPath', 'ExecutablePath'});
value = getenv('MOCK_REGISTRY');
end
