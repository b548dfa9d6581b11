from tablestock.table.transport.aws import POOL_SIZE as POOL_SIZE
