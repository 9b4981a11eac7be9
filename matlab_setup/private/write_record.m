function write_record(host, record) %#ok<INUSD>
% write_record(host, record)  Called before each change, so that even a crash can be undone.

make_folder(fileparts(host.record));
save(host.record, 'record');
end
