function failures = slep_replay(pattern, folder)
% slep_replay  Repeat recorded calls of SLEP 4.1, and compare the outputs.
%
%     failures = slep_replay('calls.mat')       verify a file of slep_record, as "slep verify" does
%     failures = slep_replay()                  every case that ships with slep
%     failures = slep_replay('tree_*')          the files of cases that match
%     failures = slep_replay('*', folder)       the files in another folder
%
% failures is a cell of messages. The first form can tell a tie in the line search from a real
% difference. The others call whichever toolbox is on the path, and require the recorded outputs in
% their exact shapes.
%
% To check the recordings against your own SLEP, put it first on the path and this folder last,
% with addpath(..., '-end'). Python is then not needed. Each line of the report names the file
% that answered. SLEP 4.1 hangs or ends MATLAB on some of the cases that slep corrects or rejects,
% so another toolbox is given only the cases that hold SLEP's own answer.
%
% See also slep_selftest, slep_record.

if nargin < 1
    pattern = '*';
end
if nargin < 2 && endsWith(lower(char(pattern)), '.mat')
    report = call_packed('verify', 1, pattern);
    fprintf('%s\n', report{1});
    failures = report{2};
    return
end
if nargin < 2
    folder = fullfile(fileparts(fileparts(mfilename('fullpath'))), 'reference_data');
end
cases = cases_in(folder, recordings(folder, pattern));
names = cellfun(@(example) example.fn, cases, 'UniformOutput', false);
failures = {};
total = 0;
for name = unique(names)
    [count, failed] = replay_function(name{1}, cases(strcmp(names, name{1})));
    total = total + count;
    failures = [failures, failed]; %#ok<AGROW>
end
fprintf('%d of %d cases passed.\n', total - numel(failures), total);
end

function files = recordings(folder, pattern)
listing = dir(folder);
wanted = ['^', regexptranslate('wildcard', char(pattern)), '\.mat$'];
files = {listing.name};
files = files(~cellfun('isempty', regexp(files, wanted, 'once')));
if isempty(files)
    error('slep:replay', '%s holds no recording named %s.mat', folder, pattern);
end
end

function cases = cases_in(folder, files)
% A file may hold calls of other functions than the one that it is named after.
cases = {};
for k = 1:numel(files)
    recording = load(fullfile(folder, files{k}));
    for j = 1:numel(recording.cases)
        recording.cases{j}.file = files{k}(1:end - 4);
        recording.cases{j}.data = recording.data;
    end
    cases = [cases, recording.cases]; %#ok<AGROW>
end
end

function [count, failures] = replay_function(name, cases)
count = 0;
failures = {};
source = which(name);
ours = exist(fullfile(fileparts(source), 'private', 'transport.m'), 'file') > 0;
scratch = tempname();
cleanup = onCleanup(@() remove_file(scratch));
for k = 1:numel(cases)
    example = cases{k};
    if ours || strcmp(example.kind, 'match')
        count = count + 1;
        fault = fault_in(example, resolved(example.args, example.data, scratch), ours);
        if ~isempty(fault)
            failures{end + 1} = sprintf('%s, %s: %s', example.file, example.name, fault); %#ok<AGROW>
            fprintf('FAILED %s\n', failures{end});
        end
    end
end
fprintf('%-30s %3d of %3d  %s\n', name, count - numel(failures), count, source);
end

function remove_file(file)
if exist(file, 'file')
    delete(file);
end
end

function value = resolved(value, data, scratch)
% '@A' stands for data.A, 'file:text' for the path of a file that holds the text, and 'text:@' for '@'.
if iscell(value)
    value = cellfun(@(entry) resolved(entry, data, scratch), value, 'UniformOutput', false);
elseif isfield(value, 'partialDCT')
    parts = resolved(value.partialDCT, data, scratch);
    value = partialDCT(parts.n, parts.m, parts.J);
    if parts.adjoint
        value = value';
    end
elseif isstruct(value)
    for name = fieldnames(value).'
        value.(name{1}) = resolved(value.(name{1}), data, scratch);
    end
elseif ischar(value) && strncmp(value, '@', 1)
    value = resolved(data.(value(2:end)), data, scratch);
elseif ischar(value) && strncmp(value, 'text:', 5)
    value = value(6:end);
elseif ischar(value) && strncmp(value, 'file:', 5)
    file = fopen(scratch, 'w');
    fwrite(file, value(6:end));
    fclose(file);
    value = scratch;
end
end

function fault = fault_in(example, inputs, ours)
rejected = strcmp(example.kind, 'error');
outputs = cell(1, max(1, numel(example.out)));
try
    if strcmp(example.fn, 'invCov') && ~ours
        % SLEP's invCov writes into its first two arguments, so they must share no memory.
        outputs = {inputs{1} + 0, inputs{2} + 0};
        invCov(outputs{:}, inputs{3:end});
    else
        [outputs{:}] = feval(example.fn, inputs{:});
    end
catch failure
    fault = '';
    if ~(rejected && strcmp(failure.identifier, 'slep:ValueError'))
        fault = failure.message;
    end
    return
end
fault = '';
if rejected
    fault = 'the input was not rejected';
    return
end
if isempty(example.tol)
    example.tol = repmat(1e-6, size(example.out));
end
for k = find(~isnan(example.tol(:).'))
    fault = [fault, difference(outputs{k}, example.out{k}, example.tol(k), ...
        sprintf('output %d', k))]; %#ok<AGROW>
end
end

function fault = difference(got, expected, tol, name)
fault = '';
if isstruct(expected)
    for field = fieldnames(expected).'
        if isfield(got, field{1})
            fault = [fault, difference(got.(field{1}), expected.(field{1}), tol, field{1})]; %#ok<AGROW>
        else
            fault = [fault, sprintf('%s has no field %s. ', name, field{1})]; %#ok<AGROW>
        end
    end
elseif ~isequal(size(got), size(expected))
    fault = sprintf('%s has size %s, not %s. ', name, mat2str(size(got)), mat2str(size(expected)));
else
    errors = abs(double(got(:)) - double(expected(:)));
    if ~all(errors <= tol * max([abs(double(expected(:))); 1e-3]))
        fault = sprintf('%s is off by %.3g. ', name, full(norm(errors, Inf)));
    end
end
end
