function setting = pyenv(varargin)
% As MathWorks documents it: the setting outlives the session, and is fixed while Python is loaded.
global python_is_loaded
file = fullfile(getenv('HOME'), 'pyenv.txt');
if nargin > 0
    assert(varargin([1, 3]), {'Version', 'ExecutionMode'});
    assert(isempty(python_is_loaded), 'Python is loaded.');
    assert(isempty(varargin{2}) || isfile(varargin{2}), 'Path argument is not a valid executable.');
    handle = fopen(file, 'w');
    fprintf(handle, '%s', [varargin{2}, '|', varargin{4}]);
    fclose(handle);
end
parts = strsplit(fileread(file), '|');
statuses = {'Loaded', 'NotLoaded'};
setting = struct('Executable', parts{1}, 'ExecutionMode', parts{2}, ...
    'Status', statuses{1 + isempty(python_is_loaded)});
end
