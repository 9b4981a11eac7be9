function name = journal_of(file, number)
% journal_of(file)  The folder that holds the calls until the recording ends, one file per call.
% journal_of(file, number)  The file of one call.

name = [file, '.parts'];
if nargin > 1
    name = sprintf('%s%s%d.mat', name, filesep, number);
end
end
