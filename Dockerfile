FROM python:3.13-slim-trixie

# For backups and `restore`. Its major version must be at least the server's.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --uid 10001 --home-dir /data --create-home shiftswap \
    && install --directory --owner shiftswap --mode 700 /data/backups

USER shiftswap
WORKDIR /data
ENV SHIFTSWAP_DATA_DIR=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
CMD ["shiftswap", "serve", "--host", "0.0.0.0"]
