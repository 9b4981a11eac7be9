function fetch_python(host, uv, folder)
% fetch_python(host, uv, folder)  Have uv put a Python into the folder. If uv is '', fetch it too.

scratch = fullfile(folder, 'uv');
cleanup = onCleanup(@() remove_folder(scratch));
if isempty(uv)
    uv = fetch_uv(host, scratch);
end
library = 'none';
if strcmp(host.system, 'linux')
    library = 'gnu';
end
% The processor is named, since a MATLAB for Intel also runs on Apple silicon.
build = sprintf('cpython-3.%d-%s-%s-%s', host.minors(1), host.system, host.processor, library);
% uv is to write nowhere else, and to trust the certificates that the system trusts.
variables = {
    'UV_PYTHON_INSTALL_DIR', folder
    'UV_PYTHON_INSTALL_BIN', '0'
    'UV_PYTHON_INSTALL_REGISTRY', '0'
    'UV_NO_CACHE', '1'
    'UV_SYSTEM_CERTS', '1'
    'UV_NATIVE_TLS', '1'};  % its name in an older uv
fprintf('Fetching Python 3.%d.\n', host.minors(1));
[succeeded, output] = run_program(host, {uv, 'python', 'install', build}, variables);
if ~succeeded
    give_up('uv could not fetch Python:\n%s\n%s', strtrim(output), advice(host));
end
end

function uv = fetch_uv(host, folder)
[address, checksum, program] = uv_wheel(host);
make_folder(folder);
wheel = fullfile(folder, 'uv.zip');
fprintf('Fetching uv.\n');
try
    if host.is_matlab
        websave(wheel, address, weboptions('Timeout', 60));
    else
        urlwrite(address, wheel); %#ok<URLWR>
    end
catch cause
    give_up('Could not download %s: %s\n%s', address, cause.message, advice(host));
end
hashers = struct('windows', {{'certutil', '-hashfile', wheel, 'SHA256'}}, ...
    'macos', {{'shasum', '-a', '256', wheel}}, 'linux', {{'sha256sum', wheel}});
[~, output] = run_program(host, hashers.(host.system));
if isempty(strfind(output, checksum)) %#ok<STREMP>
    give_up('The download of uv was not run, since its checksum is not %s:\n%s\n%s', ...
        checksum, strtrim(output), advice(host));
end
if host.is_matlab
    unzip(wheel, folder);
else
    run_program(host, {'unzip', '-o', wheel, '-d', folder});  % Octave's unzip does not quote
end
uv = fullfile(folder, program);
if ~isfile(uv)
    give_up('Could not unzip %s. Install the program unzip, and run slep_setup again.', wheel);
elseif ~strcmp(host.system, 'windows')
    run_program(host, {'chmod', '+x', uv});
end
end

function text = advice(host)
text = sprintf(['Check your connection and proxy, and run slep_setup again. ' ...
    'Or first install Python 3.%d yourself, for example from python.org.'], host.minors(1));
end
