function bytes = bytes_of(value) %#ok<INUSD>
listing = whos('value');
bytes = listing.bytes;
end
