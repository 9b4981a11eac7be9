function slep_record(file, varargin)
% slep_record  Record the calls that a script makes to SLEP, with their arguments and outputs.
%
%     slep_record('calls.mat')      start
%     my_script                     unedited, on your own SLEP
%     slep_record('off')            write calls.mat, and print what it holds
%
% Options follow the file, as in slep_record('calls.mat', 'limit', 20):
%
%     limit (100)         the number of calls to store per function, or Inf
%     megabytes (1000)    the size of all stored arrays together, at most 2000
%
% Two more commands are seldom needed:
%
%     slep_record('resume')                 go first on the path again, if SLEP got ahead
%     slep_record('recover', 'calls.mat')   write the file after a crash
%
% Calls that one SLEP function makes to another are not stored, apart from the solver calls of
% pathSolutionLeast and pathSolutionLogistic. A SLEP file in the current folder cannot be
% recorded, since that folder comes before the path.

if nargin < 1
    error('slep:record', 'Give slep_record the name of a .mat file, or ''off''.');
end
if isequal(file, 'off')
    end_recording(running(), true);
elseif isequal(file, 'resume')
    running();
    put_first(true);
elseif isequal(file, 'recover') && nargin == 2
    recover(mat_file(varargin{1}));
else
    file = mat_file(file);
    limits = limits_in(varargin);
    slep_record_exit();
    start_recording(file, limits);
end
end

function session = running()
session = current();
if isempty(session)
    error('slep:record', 'No recording is running. Start one with slep_record(''calls.mat'').');
end
end

function recover(file)
session = current();
if ~isempty(session) && strcmp(session.file, file)
    error('slep:record', '%s is still being recorded. End it with slep_record(''off'').', file);
elseif ~exist(journal_of(file), 'dir')
    error('slep:record', 'There is nothing to recover: %s does not exist.', journal_of(file));
end
join_journal(file, false);
end

function file = mat_file(file)
% An absolute name, since the script may change folder.
if isa(file, 'string')
    file = char(file);
end
if ~ischar(file) || size(file, 1) ~= 1 || isempty(regexp(file, '\.mat$', 'once'))
    error('slep:record', ['slep_record takes a file name that ends in .mat, ', ...
        '''off'', ''resume'', or ''recover'' and a file name.']);
end
if isempty(regexp(file, '^([/\\]|~[/\\]|[A-Za-z]:)', 'once'))
    file = fullfile(pwd, file);
end
if ~exist(fileparts(file), 'dir')
    error('slep:record', 'Cannot write %s: its folder does not exist.', file);
elseif exist(file, 'dir')
    error('slep:record', 'Cannot write %s: it is a folder.', file);
end
end

function limits = limits_in(options)
limits = struct('limit', 100, 'megabytes', 1000);
for k = 1:2:numel(options)
    if k == numel(options) || ~any(strcmp(options{k}, fieldnames(limits)))
        error('slep:record', 'The options are ''limit'' and ''megabytes'', each with a number.');
    end
    name = char(options{k});
    value = options{k + 1};
    if ~(isnumeric(value) && isreal(value) && isscalar(value) && value > 0)
        error('slep:record', '%s must be a number above 0.', name);
    end
    limits.(name) = double(value);
end
if limits.limit ~= round(limits.limit)
    error('slep:record', 'limit must be a whole number, not %g.', limits.limit);
elseif limits.megabytes > 2000
    error('slep:record', 'megabytes must be at most 2000: a variable of a .mat file holds 2 GB.');
end
end
